entity inverter is
  port (a : in bit; y : out bit);
end;

architecture rtl of inverter is
begin
  y <= not a;
end;
