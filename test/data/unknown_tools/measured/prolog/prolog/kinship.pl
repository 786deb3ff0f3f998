:- module(kinship, [grandparent/2]).

parent(ann, bob).
parent(bob, cy).
grandparent(A, C) :- parent(A, B), parent(B, C).

:- begin_tests(kinship).
test(grandparent) :- once(grandparent(ann, cy)).
:- end_tests(kinship).
