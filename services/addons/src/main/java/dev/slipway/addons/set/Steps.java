package dev.slipway.addons.set;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.slipway.addons.graph.Step;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.hostkey.ExtraHosts;
import dev.slipway.addons.hostkey.HostKeyScans;
import dev.slipway.addons.hostkey.HostKeyStep;
import dev.slipway.addons.objects.ManifestStep;
import dev.slipway.addons.objects.WaitStep;
import dev.slipway.addons.plan.Blueprint;
import dev.slipway.addons.plan.Item;
import dev.slipway.addons.release.Guard;
import dev.slipway.addons.release.Note;
import dev.slipway.addons.release.Recipe;
import dev.slipway.addons.release.ReleaseStep;
import dev.slipway.addons.release.Surroundings;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the steps of one pass from the items of a blueprint. */
final class Steps {
  private final Surroundings around;
  private final Assignment assignment;
  private final Progress progress;
  private final HostKeyScans scans;
  private @Nullable StepState hostKeyState;

  Steps(Surroundings around, Assignment assignment, Progress progress, HostKeyScans scans) {
    this.around = around;
    this.assignment = assignment;
    this.progress = progress;
    this.scans = scans;
  }

  List<Step> of(Blueprint blueprint) {
    return blueprint.items().stream()
        .<Step>map(item -> new Planned(item, blocked -> advance(item, blueprint, blocked)))
        .toList();
  }

  private StepState advance(Item item, Blueprint blueprint, Optional<StepState> blocked) {
    if (item instanceof Item.Wait wait) {
      WaitStep.Memo memo = progress.waits.computeIfAbsent(wait.name(), name -> new WaitStep.Memo());
      return new WaitStep(around, memo, wait, () -> deployedBefore(wait)).advance(blocked);
    }
    if (item instanceof Item.HostKey hostKey) {
      hostKeyState = new HostKeyStep(around, scans, progress.trust, hostKey).advance(blocked);
      return hostKeyState;
    }
    Note note = progress.find(item.ref()).orElseThrow();
    // Sets may share a namespace, since none of them takes a label off it.
    Optional<String> claimant =
        assignment
            .claimedBy(item.ref())
            .filter(name -> !note.busy() && !item.ref().kind().equals("Namespace"));
    if (claimant.isPresent()) {
      return new StepState.Held(
          Outcome.Reason.FILTERED,
          "ReleaseClaimed",
          "the AddonSet "
              + claimant.get()
              + " lists this "
              + (item instanceof Item.Chart ? "release" : "object")
              + " too, and is older",
          "Take it out of one of the two sets.");
    }
    if (item instanceof Item.Manifest manifest) {
      return manifest.obstacle() != null
          ? manifest.obstacle()
          : new ManifestStep(around, note, manifest).advance(blocked);
    }
    return release((Item.Chart) item, note, blueprint, blocked);
  }

  private StepState release(
      Item.Chart chart, Note note, Blueprint blueprint, Optional<StepState> blocked) {
    Optional<StepState> first = Optional.<StepState>ofNullable(chart.obstacle()).or(() -> blocked);
    if (!chart.ref().equals(blueprint.argoCd())) {
      return new ReleaseStep(around, note, chart.recipe()).advance(first);
    }
    Optional<Item.HostKey> hostKey = blueprint.hostKeyFor(chart);
    Recipe recipe = ExtraHosts.addTo(chart, hostKey, progress.trust);
    if (hostKey.isEmpty()) {
      return Guard.run(
          around,
          () -> {
            HostKeyStep.inherit(progress.trust, around.target(), note.namespace, note.name);
            return new ReleaseStep(around, note, recipe).advance(first);
          });
    }
    // Argo CD waits for the first scan, to spare an upgrade. It does not wait for a server that is
    // away.
    if (!progress.trust.inherited && !note.busy()) {
      return requireNonNull(hostKeyState);
    }
    return new ReleaseStep(around, note, recipe)
        .advance(
            first.or(
                () ->
                    Optional.ofNullable(hostKeyState).filter(StepState.Working.class::isInstance)));
  }

  private String deployedBefore(Item.Wait wait) {
    return wait.needs().stream()
        .flatMap(need -> progress.find(need).stream())
        .map(note -> note.deployed == null ? "" : note.deployed.revisionUid())
        .collect(joining(" "));
  }

  private record Planned(Item item, Function<Optional<StepState>, StepState> work) implements Step {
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
      return work.apply(blocked);
    }
  }
}
