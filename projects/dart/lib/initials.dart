String initials(String name) => name.split(' ').map((word) => word[0]).join();
