package dev.slipway.inventory.claim;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcomes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A journal that is lost with its process, for driving a {@link Binder} without the chassis. */
public final class MemoryJournal implements Journal {
  private final List<ResultRecorder> ledgers = new ArrayList<>();
  private @Nullable Binding binding;

  @Override
  public Optional<Binding> binding() {
    return Optional.ofNullable(binding);
  }

  @Override
  public void note(Binding newBinding) {
    binding = newBinding;
  }

  @Override
  public void commit(Binding newBinding) {
    binding = newBinding;
  }

  @Override
  public void checkOwnership() {}

  @Override
  public boolean syncRequested() {
    return false;
  }

  @Override
  public ResultRecorder plan(List<ApplyRef> items) {
    ResultRecorder ledger = new ResultRecorder(items);
    ledgers.add(ledger);
    return ledger;
  }

  /** The results since the last call. */
  public List<Outcomes> takeResults() {
    List<Outcomes> results = ledgers.stream().map(ResultRecorder::outcomes).toList();
    ledgers.clear();
    return results;
  }
}
