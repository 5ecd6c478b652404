package dev.slipway.model;

import java.util.Collection;
import java.util.List;

/**
 * Work that waits for approval. The digest changes with the plan, so an approval covers only what
 * was shown.
 */
public record HeldPlan(String digest, String summary, List<String> items) {
  private static final int ITEMS_SHOWN = 200;

  /** The digest covers every item; the apply result lists those that a status has no room for. */
  public static HeldPlan of(String summary, Collection<String> items) {
    List<String> sorted = items.stream().sorted().toList();
    return new HeldPlan(
        Digests.of(sorted).substring(0, 16), summary, sorted.stream().limit(ITEMS_SHOWN).toList());
  }

  /** The same plan, whose approval holds only under these circumstances. */
  public HeldPlan boundTo(Object circumstances) {
    return new HeldPlan(
        Digests.of(List.of(digest, circumstances)).substring(0, digest.length()), summary, items);
  }
}
