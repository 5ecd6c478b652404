package dev.slipway.system;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A Markdown page and its fenced code blocks. The name is its path in the checkout. */
record ManualPage(String name, List<Block> blocks) {
  private static final String FENCE = "```";
  private static final String NOT_RUN = "<!-- not run: ";

  /**
   * @param line the number of the opening fence's line, from 1
   * @param notRun whether the line above the fence is a comment that says why it cannot run
   */
  record Block(String language, int line, List<String> lines, boolean notRun) {}

  static ManualPage read(Path file) {
    List<String> lines;
    try {
      lines = Files.readAllLines(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<Block> blocks = new ArrayList<>();
    int opening = -1;
    for (int i = 0; i < lines.size(); i++) {
      if (!lines.get(i).strip().startsWith(FENCE)) {
        continue;
      }
      if (opening < 0) {
        opening = i;
      } else {
        blocks.add(
            new Block(
                lines.get(opening).strip().substring(FENCE.length()),
                opening + 1,
                lines.subList(opening + 1, i),
                opening > 0 && lines.get(opening - 1).startsWith(NOT_RUN)));
        opening = -1;
      }
    }
    return new ManualPage(Site.CHECKOUT.relativize(file).toString(), blocks);
  }

  Stream<Block> blocks(String language) {
    return blocks.stream().filter(block -> block.language().equals(language));
  }
}
