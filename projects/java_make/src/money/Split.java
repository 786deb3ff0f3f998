package money;

import java.util.stream.IntStream;

/** Divides a bill so that no cent is lost. */
public record Split(int cents, int people) {
    public int[] shares() {
        return IntStream.range(0, people).map(i -> cents / people + (i < cents % people ? 1 : 0)).toArray();
    }
}
