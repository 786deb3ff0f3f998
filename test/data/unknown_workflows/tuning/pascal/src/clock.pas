unit clock;
interface
function Hours(m: integer): integer;
implementation
function Hours(m: integer): integer;
begin Hours := m div 60 end;
end.
