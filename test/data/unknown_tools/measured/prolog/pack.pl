name(kinship).
title('Rules about family trees').
version('0.1.0').
