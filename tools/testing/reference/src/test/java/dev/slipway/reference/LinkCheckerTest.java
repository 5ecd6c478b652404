package dev.slipway.reference;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinkCheckerTest {
  private static final String DOCS = "docs/";

  @TempDir private Path root;

  @Test
  void findsMissingFilesImagesAndHeadings() throws IOException {
    write(
        DOCS + "a.md",
        """
        # The `slipway` command, at once
        ## Twice
        ## Twice
        [good](#the-slipway-command-at-once) [good](#twice-1) [bad](#twice-2) [good](../README.md)
        `[code](none.md)` [far](https://example.com/none.md) ![bad](none.png)

        | Page |
        | --- |
        | [bad](none.md) |
        """);
    write(
        "README.md",
        "[good](%1$s) [good](%1$sa.md#twice) [bad](%1$sa.md#once) [bad](..)".formatted(DOCS));

    assertThat(new LinkChecker(new Checkout(root)).brokenInMarkdown())
        .containsExactly(
            "README.md: " + DOCS + "a.md#once",
            "README.md: ..",
            DOCS + "a.md: #twice-2",
            DOCS + "a.md: none.png",
            DOCS + "a.md: none.md");
  }

  @Test
  void findsPagesThatOtherFilesName() throws IOException {
    write(DOCS + "a.md", "# Stuck");
    write(
        "deploy/rules.yml",
        "%1$sa.md#stuck %1$sa.md#down, see %1$sb.md. https://example.com/%1$sc.md".formatted(DOCS));

    assertThat(new LinkChecker(new Checkout(root)).brokenInOtherFiles())
        .containsExactly(
            "deploy/rules.yml: " + DOCS + "a.md#down", "deploy/rules.yml: " + DOCS + "b.md");
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text);
  }
}
