procedure Stack_Checks is
begin
   pragma Assert (1 + 1 = 2);
end Stack_Checks;
