<?php

require __DIR__ . '/../vendor/autoload.php';

$titles = Report\Titles::of('<shelf><title>One</title><title>Two</title></shelf>');
if ($titles !== 'One;Two;') {
    fwrite(STDERR, "Unexpected titles: $titles\n");
    exit(1);
}
