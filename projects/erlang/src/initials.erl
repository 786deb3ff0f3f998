-module(initials).
-export([from/1]).

from(Name) -> [hd(Word) || Word <- string:lexemes(Name, " ")].
