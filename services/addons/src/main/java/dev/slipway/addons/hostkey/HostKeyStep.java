package dev.slipway.addons.hostkey;

import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.graph.Step;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
import dev.slipway.addons.plan.Item;
import dev.slipway.addons.release.Guard;
import dev.slipway.addons.release.Surroundings;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Pins the git server's keys when it first answers, and reports it if they change. */
public record HostKeyStep(Surroundings around, HostKeyScans scans, Trust trust, Item.HostKey item)
    implements Step {
  private static final String CONFIG_MAP = "argocd-ssh-known-hosts-cm";

  @Override
  public ApplyRef ref() {
    return item.ref();
  }

  @Override
  public List<ApplyRef> needs() {
    return item.needs();
  }

  @Override
  public StepState advance(Optional<StepState> blocked) {
    return Guard.run(around, this::act);
  }

  /**
   * Notes the entries of an Argo CD that was there before, which its next upgrade would otherwise
   * drop.
   */
  public static void inherit(Trust trust, Target target, String namespace, String release) {
    if (!trust.inherited) {
      Optional<Revision> good = new ReleaseRecords(target, namespace, release).read().lastGood();
      List<KnownHost> given =
          KnownHost.in(
              good.stream()
                  .flatMap(revision -> Stream.of(revision.chartValues(), revision.values()))
                  .flatMap(values -> values.at(ExtraHosts.BASE).asText("").lines()));
      String live =
          target
              .read(new ObjectName("v1", "ConfigMap", namespace, CONFIG_MAP))
              .map(map -> map.at("/data/ssh_known_hosts").asText())
              .orElse("");
      trust.kept =
          KnownHost.in(live.lines()).stream()
              .filter(entry -> !given.contains(entry))
              .map(KnownHost::line)
              .distinct()
              .toList();
      trust.inherited = true;
    }
  }

  private StepState act() {
    inherit(trust, around.target(), item.namespace(), item.release());
    trust.follow(item.repository());
    if (item.repository().knownHosts() != null) {
      return done("the spec gives its keys");
    }
    HostKeyScans.Answer answer =
        scans.ask(
            item.repository().server(), around.syncAsked(), around.interest(), around.waker());
    around.recheckAt(answer.askAgainAt());
    if (!answer.lines().isEmpty()) {
      trust.offered = answer.lines();
      if (trust.pinned.isEmpty()) {
        trust.pinned = answer.lines();
        around.commit();
      }
    }
    if (trust.changed()) {
      return new StepState.Failed(
          "HostKeyChanged",
          "the server now shows "
              + String.join(", ", Trust.fingerprints(trust.offered))
              + ", which is not what was pinned; Argo CD still trusts only the pinned keys",
          "Ask the server's owner. If the change is meant, put the new keys in spec.argocd.gitRepository.knownHosts.",
          false);
    }
    if (!trust.pinned.isEmpty()) {
      return done("its keys are pinned");
    }
    String advice =
        "Check the URL, or give the server's keys in spec.argocd.gitRepository.knownHosts.";
    return answer.fault() == null
        ? new StepState.Working(
            "ScanningHostKey", "asking the git server for its host keys", advice)
        : new StepState.Failed(
            "HostKeyUnavailable",
            "the git server gave no host key: " + answer.fault(),
            advice + " Slipway keeps trying.",
            true);
  }

  private StepState done(String message) {
    return new StepState.Done(
        Outcome.Applied.of(ref(), Outcome.Change.UNCHANGED, null), "Ready", message);
  }
}
