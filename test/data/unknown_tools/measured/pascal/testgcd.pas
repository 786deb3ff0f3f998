program testgcd;
uses gcd;
begin
  if Divisor(12, 18) <> 6 then Halt(1);
end.
