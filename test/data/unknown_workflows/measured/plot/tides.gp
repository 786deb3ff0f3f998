set terminal dumb
plot sin(x)
