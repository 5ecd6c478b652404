package dev.slipway.promotion.notify;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.process.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One Rollout's notices. It commits with the verdicts that they tell of.
 *
 * @param known the ids of the notices that were ever put in
 * @param lost why the last letter that was given up on could not be sent
 */
public record Mailbox(List<String> known, List<Letter> letters, @Nullable String lost) {
  public static final Mailbox EMPTY = new Mailbox(List.of(), List.of(), null);

  private static final int TRIES = 12;
  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(10));

  /** A notice on its way to one webhook. */
  public record Letter(
      Notice notice, Webhook to, int failures, Instant due, @Nullable String fault) {}

  /** Takes in the notices that it has not seen. */
  public Mailbox with(List<Notice> notices, List<Webhook> webhooks, Instant now) {
    List<String> ids = new ArrayList<>(known);
    List<Letter> all = new ArrayList<>(letters);
    for (Notice notice : notices) {
      if (!ids.contains(notice.id())) {
        ids.add(notice.id());
        webhooks.stream().distinct().forEach(to -> all.add(new Letter(notice, to, 0, now, null)));
      }
    }
    return new Mailbox(ids, all, lost);
  }

  /** What keeps or kept a notice from its webhook. */
  public @Nullable String trouble() {
    return letters.stream()
        .flatMap(letter -> Optional.ofNullable(letter.fault()).stream())
        .findFirst()
        .orElse(lost);
  }

  /** The oldest letter for each webhook, so that each hears in order and none delays another. */
  List<Letter> next() {
    Set<Webhook> seen = new HashSet<>();
    return letters.stream().filter(letter -> seen.add(letter.to())).toList();
  }

  Mailbox after(Letter tried, Optional<String> fault, Instant now) {
    List<Letter> rest = new ArrayList<>(letters);
    int place = rest.indexOf(tried);
    if (place < 0) {
      return this;
    }
    rest.remove(place);
    if (fault.isEmpty()) {
      return new Mailbox(known, rest, lost);
    }
    String why =
        "The webhook of the Secret %s did not get %s: %s"
            .formatted(tried.to().secretRef().name(), tried.notice().event(), fault.get());
    int failures = tried.failures() + 1;
    if (failures == TRIES) {
      return new Mailbox(known, rest, why + "; given up after " + TRIES + " tries");
    }
    rest.add(
        place,
        new Letter(tried.notice(), tried.to(), failures, now.plus(BACKOFF.after(failures)), why));
    return new Mailbox(known, rest, lost);
  }
}
