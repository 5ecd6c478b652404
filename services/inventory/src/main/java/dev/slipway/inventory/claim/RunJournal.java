package dev.slipway.inventory.claim;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import java.util.List;
import java.util.Optional;

/** A run's progress and results. */
record RunJournal(Run<HostClaimSpec, HostClaimStatus, Binding> run) implements Journal {
  @Override
  public Optional<Binding> binding() {
    return run.progress();
  }

  @Override
  public void note(Binding binding) {
    run.noteProgress(binding);
  }

  @Override
  public void commit(Binding binding) {
    run.recordIntent(binding);
  }

  @Override
  public void checkOwnership() {
    run.checkOwnership();
  }

  @Override
  public boolean syncRequested() {
    return run.syncRequested();
  }

  @Override
  public ResultRecorder plan(List<ApplyRef> items) {
    return run.plan(items);
  }
}
