package dev.slipway.chaos.check;

import dev.slipway.chaos.evidence.Evidence;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The eight promises of docs/reference/reliability.md, in its order. */
public enum Promise {
  EVERY_OBJECT_IS_ACCOUNTED_FOR(Accounts::breaches),
  ABSENCE_DELETES_NOTHING(Deletions::breaches),
  ONLY_WHAT_IS_OWNED_IS_PRUNED(Prunes::breaches),
  HOSTS_AND_ETCD_ARE_SAFE(Hosts::breaches),
  NO_DATA_IS_NOT_A_PASS(Canaries::breaches),
  ANY_PROCESS_MAY_DIE(History::breaches),
  SECRETS_STAY_IN_SECRETS(evidence -> evidence.leaks().stream()),
  NOTHING_WAITS_IN_SILENCE(Waits::breaches);

  @SuppressWarnings("ImmutableEnumChecker") // They are references to static methods.
  private final Function<Evidence, Stream<String>> check;

  Promise(Function<Evidence, Stream<String>> check) {
    this.check = check;
  }

  /** A sentence for each way in which it was broken. */
  public List<String> breaches(Evidence evidence) {
    return check.apply(evidence).distinct().toList();
  }
}
