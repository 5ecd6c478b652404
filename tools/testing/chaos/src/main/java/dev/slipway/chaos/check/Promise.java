package dev.slipway.chaos.check;

import dev.slipway.chaos.evidence.TrialEvidence;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The eight promises of docs/reference/reliability.md, in its order. */
public enum Promise {
  EVERY_OBJECT_IS_ACCOUNTED_FOR(ApplyResultCheck::breaches),
  ABSENCE_DELETES_NOTHING(UnaskedDeletionCheck::breaches),
  ONLY_WHAT_IS_OWNED_IS_PRUNED(PruneSafetyCheck::breaches),
  HOSTS_AND_ETCD_ARE_SAFE(HostAndEtcdCheck::breaches),
  NO_DATA_IS_NOT_A_PASS(CanaryPassCheck::breaches),
  ANY_PROCESS_MAY_DIE(DurabilityCheck::breaches),
  SECRETS_STAY_IN_SECRETS(evidence -> evidence.leaks().stream()),
  NOTHING_WAITS_IN_SILENCE(WaitReasonCheck::breaches);

  @SuppressWarnings("ImmutableEnumChecker") // They are references to static methods.
  private final Function<TrialEvidence, Stream<String>> check;

  Promise(Function<TrialEvidence, Stream<String>> check) {
    this.check = check;
  }

  /** One message for each violation. */
  public List<String> breaches(TrialEvidence evidence) {
    return check.apply(evidence).distinct().toList();
  }
}
