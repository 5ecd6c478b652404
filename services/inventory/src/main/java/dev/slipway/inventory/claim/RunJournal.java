package dev.slipway.inventory.claim;

import dev.slipway.common.loop.Run;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Ledger;
import dev.slipway.model.kinds.HostClaimSpec;
import dev.slipway.model.kinds.HostClaimStatus;
import java.util.List;
import java.util.Optional;

/** A run's progress and results. */
record RunJournal(Run<HostClaimSpec, HostClaimStatus> run) implements Journal {
  @Override
  public Optional<Binding> binding() {
    return run.progress(Binding.class);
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
  public Ledger plan(List<ApplyRef> items) {
    return run.plan(items, null, null);
  }
}
