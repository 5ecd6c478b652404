package dev.slipway.reconciler.render;

import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourceLimits;
import dev.slipway.reconciler.source.git.CommitTree;

/**
 * Limits a walk of a git tree, since links and shared subtrees can make a small repository endless.
 */
final class TreeWalkBudget {
  private static final int DEEPEST = 100;
  private static final int ENTRIES_FOR_EACH_OBJECT = 10;

  private final SourceLimits limits;
  private int entries;
  private long bytes;

  TreeWalkBudget(SourceLimits limits) {
    this.limits = limits;
  }

  void visit(CommitTree.Entry entry, int depth) {
    if (depth > DEEPEST) {
      throw SourceException.invalid(
          entry.path()
              + " is more than "
              + DEEPEST
              + " folders deep, or links go round in a circle");
    }
    limits.require(++entries / ENTRIES_FOR_EACH_OBJECT, bytes);
  }

  byte[] spend(byte[] content) {
    bytes += content.length;
    limits.require(0, bytes);
    return content;
  }
}
