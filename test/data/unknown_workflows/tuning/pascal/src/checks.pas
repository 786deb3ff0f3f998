program checks;
uses clock;
begin if Hours(120) <> 2 then halt(1) end.
