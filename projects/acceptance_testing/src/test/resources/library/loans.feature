Feature: Borrowing books

  Scenario: Within the limit
    Given a member whose limit is 2
    When the member asks for "Emma"
    Then the number of loans is 1

  Scenario: Over the limit
    Given a member whose limit is 1
    When the member asks for "Emma"
    And the member asks for "Persuasion"
    Then the number of loans is 1
