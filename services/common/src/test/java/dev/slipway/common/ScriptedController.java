package dev.slipway.common;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.preview.Preview;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** A controller whose runs each test writes for its own resource. */
@Singleton
class ScriptedController implements Controller<ApplicationSpec, ApplicationStatus, String> {
  final Map<String, Function<Run<ApplicationSpec, ApplicationStatus, String>, Report>> scripts =
      new ConcurrentHashMap<>();
  final Set<String> cleanedUp = ConcurrentHashMap.newKeySet();

  final List<ResourceKey> lookedFor = new CopyOnWriteArrayList<>();

  @Override
  public void lookForChanges(List<ResourceKey> keys) {
    lookedFor.addAll(keys);
  }

  @Override
  public String service() {
    return "scripted";
  }

  @Override
  public Kind<ApplicationSpec, ApplicationStatus> kind() {
    return Kinds.APPLICATION;
  }

  @Override
  public Class<String> progressType() {
    return String.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.EXTERNAL_CLUSTER, Kinds.HOST);
  }

  @Override
  public Report reconcile(Run<ApplicationSpec, ApplicationStatus, String> run) {
    return scripts
        .getOrDefault(run.key().name(), unscripted -> Report.ready("Synced", "as asked"))
        .apply(run);
  }

  @Override
  public List<Preview.Change> preview(
      Proposal<ApplicationSpec, ApplicationStatus, String> proposal) {
    String seen =
        proposal.progress().orElseThrow()
            + " "
            + proposal.find(Kinds.EXTERNAL_CLUSTER, "proposed").isPresent();
    return List.of(
        new Preview.Change(
            ApplyRef.of("Service", proposal.spec().targetNamespace()),
            Preview.Impact.UPDATE,
            seen,
            null));
  }

  @Override
  public Report cleanUp(Run<ApplicationSpec, ApplicationStatus, String> run) {
    cleanedUp.add(run.key().name());
    return Report.deleted();
  }
}
