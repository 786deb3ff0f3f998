edge(a, b).
route(X, Y) :- edge(X, Y).
:- begin_tests(route).
test(direct) :- route(a, b).
:- end_tests(route).
