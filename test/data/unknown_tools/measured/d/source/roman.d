module roman;

int value(char digit)
{
    return digit == 'X' ? 10 : digit == 'V' ? 5 : 1;
}

unittest
{
    assert(value('V') == 5);
}
