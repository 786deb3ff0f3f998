package library;

import static org.junit.Assert.assertEquals;

import io.cucumber.java.en.Given;
import io.cucumber.java.en.Then;
import io.cucumber.java.en.When;

public class LoanSteps {
    private Member member;

    @Given("a member whose limit is {int}")
    public void aMember(int limit) {
        member = new Member(limit);
    }

    @When("the member asks for {string}")
    public void asksFor(String title) {
        member.borrow(title);
    }

    @Then("the number of loans is {int}")
    public void loansAre(int expected) {
        assertEquals(expected, member.loans());
    }
}
