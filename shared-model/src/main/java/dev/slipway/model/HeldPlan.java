package dev.slipway.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * Work that waits for approval. The digest changes with the plan, so an approval covers only what
 * was shown.
 *
 * @param items all that an approval covers, with what holds data first
 * @param dataItems how many of the first items take data with them
 * @param omittedItems how many more items there are than fit in 1 MiB; the apply result lists them
 */
public record HeldPlan(
    String digest,
    String summary,
    List<String> items,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int dataItems,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) int omittedItems) {

  /** A status must fit in a Kafka record, and in the custom resource that mirrors it. */
  private static final int ITEM_BYTES = 1024 * 1024;

  public HeldPlan(String digest, String summary, List<String> items) {
    this(digest, summary, items, 0, 0);
  }

  /** A plan that takes no data with it. */
  public static HeldPlan of(String summary, Collection<String> items) {
    return of(summary, items, item -> false);
  }

  public static HeldPlan of(String summary, Collection<String> items, Predicate<String> holdsData) {
    String digest = Digests.of(items.stream().sorted().toList()).substring(0, 16);
    return listing(digest, summary, items, holdsData);
  }

  /** The same plan, whose approval holds only under these circumstances. */
  public HeldPlan boundTo(Object circumstances) {
    String bound = Digests.of(List.of(digest, circumstances)).substring(0, digest.length());
    return new HeldPlan(bound, summary, items, dataItems, omittedItems);
  }

  /** The same plan and digest, with items that spell out what it covers. */
  public HeldPlan spelledOut(Collection<String> fuller, Predicate<String> holdsData) {
    return listing(digest, summary, fuller, holdsData);
  }

  public List<String> itemsWithData() {
    return items.subList(0, dataItems);
  }

  public List<String> itemsWithoutData() {
    return items.subList(dataItems, items.size());
  }

  private static HeldPlan listing(
      String digest, String summary, Collection<String> items, Predicate<String> holdsData) {
    List<String> ordered =
        items.stream()
            .sorted(
                Comparator.comparing((String item) -> !holdsData.test(item))
                    .thenComparing(Comparator.naturalOrder()))
            .toList();
    int fitting = 0;
    long bytes = 0;
    for (String item : ordered) {
      bytes += Json.bytes(item).length + 1;
      if (bytes > ITEM_BYTES) {
        break;
      }
      fitting++;
    }
    List<String> listed = List.copyOf(ordered.subList(0, fitting));
    int withData = (int) listed.stream().filter(holdsData).count();
    return new HeldPlan(digest, summary, listed, withData, ordered.size() - fitting);
  }
}
