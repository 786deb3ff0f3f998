use v5.20;
use Test::More tests => 1;
use Initials;

is Initials::of('dev shell'), 'ds';
