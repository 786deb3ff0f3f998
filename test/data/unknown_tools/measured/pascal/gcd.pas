unit gcd;
{$mode objfpc}
interface
function Divisor(A, B: Integer): Integer;
implementation
function Divisor(A, B: Integer): Integer;
begin
  if B = 0 then Result := A else Result := Divisor(B, A mod B);
end;
end.
