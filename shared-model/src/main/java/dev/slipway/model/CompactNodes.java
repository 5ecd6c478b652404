package dev.slipway.model;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.LinkedHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Makes smaller trees, since services hold every spec and status in memory. Most of their objects
 * have few fields, and most of their texts repeat.
 */
final class CompactNodes extends JsonNodeFactory {
  private static final long serialVersionUID = 1;
  private static final int LONGEST_SHARED = 80;

  /** A text takes the slot of its hash from whichever had it. */
  private static final AtomicReferenceArray<@Nullable TextNode> RECENT =
      new AtomicReferenceArray<>(16_384);

  @Override
  public ObjectNode objectNode() {
    return new ObjectNode(this, new LinkedHashMap<>(4));
  }

  @Override
  public TextNode textNode(@Nullable String text) {
    if (text == null || text.length() > LONGEST_SHARED) {
      return super.textNode(text);
    }
    int slot = Math.floorMod(text.hashCode(), RECENT.length());
    TextNode node = RECENT.get(slot);
    if (node == null || !node.textValue().equals(text)) {
      node = super.textNode(text);
      RECENT.set(slot, node);
    }
    return node;
  }
}
