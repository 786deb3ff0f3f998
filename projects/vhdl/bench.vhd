entity bench is
end;

architecture test of bench is
  signal a, y : bit;
begin
  unit : entity work.inverter port map (a, y);
  process
  begin
    wait for 1 ns;
    assert y = '1' severity failure;
    wait;
  end process;
end;
