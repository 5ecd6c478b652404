package dev.slipway.model.yaml;

import dev.slipway.model.InputLimits;

/** Holds the reading of one text to its limits, before the memory is spent. */
final class ParseLimits {
  private final InputLimits limits;
  private final boolean documentsAreKept;
  private int documents;
  private long values;
  private long expandedInDocument;
  private long expandedInAll;

  private ParseLimits(InputLimits limits, boolean documentsAreKept) {
    this.limits = limits;
    this.documentsAreKept = documentsAreKept;
  }

  static ParseLimits forAllAtOnce(InputLimits limits) {
    return new ParseLimits(limits, true);
  }

  static ParseLimits forOneAtATime(InputLimits limits) {
    return new ParseLimits(limits, false);
  }

  /** The depth around a document's root. A list of resources makes none of them deeper. */
  static int depthAround(boolean rootIsList) {
    return rootIsList ? -1 : 0;
  }

  boolean allowsDepth(int depth) {
    return depth <= limits.depth();
  }

  /** Whether so many values fit, if they are counted together. */
  boolean allowsValues(long count) {
    return !documentsAreKept || count <= limits.values();
  }

  void checkDepth(int depth, int line) {
    if (!allowsDepth(depth)) {
      throw UnreadableText.pastLimit(line, "nested deeper than the limit of " + limits.depth());
    }
  }

  void countValues(long count, int line) {
    values += count;
    if (values > limits.values()) {
      throw UnreadableText.pastLimit(
          line, "more than the limit of " + limits.values() + " keys and values");
    }
  }

  void countAlias(ParsedNode original, int line) {
    expandedInDocument += original.weight();
    expandedInAll += original.weight();
    if (expandedInDocument > limits.resourceBytes() || expandedInAll > limits.requestBytes()) {
      int limit =
          expandedInAll > limits.requestBytes() ? limits.requestBytes() : limits.resourceBytes();
      throw UnreadableText.pastLimit(
          line, "aliases expand past the limit of " + InputLimits.size(limit));
    }
    countValues(original.values(), line);
  }

  Document endDocument(ParsedNode root) {
    if (!root.value().isNull() && ++documents > limits.documents()) {
      throw UnreadableText.pastLimit(
          root.lines().line(), "more than the limit of " + limits.documents() + " documents");
    }
    boolean hasAliases = expandedInDocument > 0;
    expandedInDocument = 0;
    if (!documentsAreKept) {
      values = 0;
    }
    return new Document(root.value(), root.lines(), hasAliases);
  }
}
