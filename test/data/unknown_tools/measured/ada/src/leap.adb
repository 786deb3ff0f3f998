procedure Leap is
   function Is_Leap (Year : Positive) return Boolean is
     (Year mod 4 = 0 and (Year mod 100 /= 0 or Year mod 400 = 0));
begin
   if Is_Leap (1900) or not Is_Leap (2000) then
      raise Program_Error;
   end if;
end Leap;
