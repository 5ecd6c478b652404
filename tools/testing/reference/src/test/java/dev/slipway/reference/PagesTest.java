package dev.slipway.reference;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PagesTest {
  private static final int WORD_LIMIT = 15_000;
  private static final Pattern WORD = Pattern.compile("\\S*[\\p{L}\\d]\\S*");

  @Test
  void everyLinkInMarkdownLeadsSomewhere() {
    assertThat(new LinkChecker(Checkout.THIS).brokenInMarkdown()).isEmpty();
  }

  @Test
  void everyPageThatAnotherFileNamesExists() {
    assertThat(new LinkChecker(Checkout.THIS).brokenInOtherFiles()).isEmpty();
  }

  /** Examples count too. Bare punctuation, such as a table's bars, does not. */
  @Test
  void theManualOutsideTheReferenceIsShort() {
    Map<Path, Long> words = new TreeMap<>();
    for (Path file : Checkout.THIS.files()) {
      if (file.toString().matches("README\\.md|docs/.*\\.md")
          && !file.startsWith("docs/reference")) {
        words.put(file, WORD.matcher(Checkout.THIS.read(file)).results().count());
      }
    }

    assertThat(words.values().stream().mapToLong(Long::longValue).sum())
        .as("the words of %s", words)
        .isPositive()
        .isLessThan(WORD_LIMIT);
  }
}
