package Initials;
use v5.20;

sub of { join '', map { substr $_, 0, 1 } split ' ', shift }

1;
