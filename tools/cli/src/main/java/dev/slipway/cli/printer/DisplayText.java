package dev.slipway.cli.printer;

import dev.slipway.model.Durations;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.access.Grant;
import dev.slipway.model.kinds.CommandHints;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** Names, counts and times as every command writes them. */
public final class DisplayText {
  private DisplayText() {}

  /** The namespace is named only where it is not the one that the command works in. */
  public static String name(ResourceKey key, String defaultNamespace) {
    String prefix = key.namespace().equals(defaultNamespace) ? "" : key.namespace() + "/";
    return key.kind() + " " + prefix + key.name();
  }

  /** The phase of an earlier generation is not shown: it could say Ready of what is not. */
  public static String phase(Resource resource) {
    if (resource.status().suspended()
        || resource.status().observedGeneration() >= resource.metadata().generation()) {
      return resource.status().phase();
    }
    return resource.metadata().deleting() ? Status.DELETING : Status.PENDING;
  }

  /** A command about this resource, which works when it is pasted. */
  public static String command(String verb, ResourceKey key) {
    return CommandHints.inNamespace(
        key.namespace(),
        "slipway %s %s %s".formatted(verb, key.kind().toLowerCase(Locale.ROOT), key.name()));
  }

  public static String grant(Grant grant) {
    boolean everywhere = grant.namespaces().contains(Grant.EVERYWHERE);
    return grant.role().wireName()
        + " in "
        + (everywhere ? "every namespace" : String.join(", ", grant.namespaces()));
  }

  public static String count(long amount, String noun) {
    return amount + " " + noun + (amount == 1 ? "" : "s");
  }

  /** Longer spans are rounded more: {@code 42s}, {@code 3h5m}, {@code 12d}. */
  public static String span(Duration span) {
    if (span.isNegative()) {
      return "0s";
    }
    if (span.toDays() >= 2) {
      return span.toDays() + "d";
    }
    return Durations.format(
        span.truncatedTo(span.toHours() > 0 ? ChronoUnit.MINUTES : ChronoUnit.SECONDS));
  }

  public static String age(Instant since, Instant now) {
    return span(Duration.between(since, now));
  }

  public static String moment(Instant time, Instant now) {
    return time.truncatedTo(ChronoUnit.SECONDS) + " (" + age(time, now) + " ago)";
  }
}
