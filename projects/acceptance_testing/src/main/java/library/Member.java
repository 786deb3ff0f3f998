package library;

import java.util.HashSet;
import java.util.Set;

public final class Member {
    private final int limit;
    private final Set<String> loans = new HashSet<>();

    public Member(int limit) {
        this.limit = limit;
    }

    public boolean borrow(String title) {
        return loans.size() < limit && loans.add(title);
    }

    public int loans() {
        return loans.size();
    }
}
