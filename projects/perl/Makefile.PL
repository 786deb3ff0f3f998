use ExtUtils::MakeMaker;

WriteMakefile(NAME => 'Initials', VERSION => '0.1', MIN_PERL_VERSION => '5.020');
