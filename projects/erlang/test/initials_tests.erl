-module(initials_tests).
-include_lib("eunit/include/eunit.hrl").

from_test() -> ?assertEqual("ds", initials:from("dev shell")).
