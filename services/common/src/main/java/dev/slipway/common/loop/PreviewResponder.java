package dev.slipway.common.loop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.kafka.PreviewChannel;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.model.Desired;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.preview.Question;
import dev.slipway.process.FairPool;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Answers the gateway's questions about the resources that this instance owns. It writes nothing.
 */
final class PreviewResponder implements AutoCloseable {
  private static final int THREADS_PER_NAMESPACE = 8;
  private static final int LARGEST_ANSWER = 3 * 1024 * 1024;

  private final ServiceContext context;
  private final Map<String, Controller<?, ?, ?>> controllers;
  private final Predicate<ParsedDesired> owned;
  private final PreviewChannel previewChannel;
  private final FairPool pool;

  PreviewResponder(
      ServiceContext context,
      Map<String, Controller<?, ?, ?>> controllers,
      Predicate<ParsedDesired> owned,
      PreviewChannel previewChannel) {
    this.context = context;
    this.controllers = controllers;
    this.owned = owned;
    this.previewChannel = previewChannel;
    this.pool =
        new FairPool(
            "previews-" + context.service(), 4 * THREADS_PER_NAMESPACE, THREADS_PER_NAMESPACE);
  }

  void start() {
    previewChannel.onQuestion(this::respond);
  }

  @Override
  public void close() {
    pool.close();
  }

  private void respond(String questionId, Question question) {
    long askedAt = System.nanoTime();
    Map<ResourceKey, ParsedDesired> request =
        Stream.concat(question.resources().stream(), question.context().stream())
            .collect(toMap(Desired::key, ParsedDesired::of));
    for (Desired asked : question.resources()) {
      ParsedDesired wanted = requireNonNull(request.get(asked.key()));
      Controller<?, ?, ?> controller = controllers.get(wanted.desired().kind());
      if (controller != null && owned.test(wanted)) {
        pool.of(wanted.desired().key().namespace())
            .execute(
                () -> {
                  if (Instant.now().isBefore(question.expiresAt())) {
                    previewChannel.answer(
                        Store.sourceOf(context.service()),
                        questionId,
                        preview(controller, wanted, request, question, askedAt));
                  }
                });
      }
    }
  }

  private <S extends Spec, D, P> Preview preview(
      Controller<S, D, P> controller,
      ParsedDesired wanted,
      Map<ResourceKey, ParsedDesired> request,
      Question question,
      long askedAt) {
    String subject = wanted.desired().key().toString();
    try {
      P progress =
          context
              .store()
              .transact(transaction -> transaction.find(StateRow.class, subject))
              .filter(row -> row.uid.equals(wanted.desired().metadata().uid()))
              .map(row -> row.progress)
              .map(json -> Json.read(json, controller.progressType()))
              .orElse(null);
      Proposal<S, D, P> proposal =
          new Proposal<>(
              controller.kind(),
              wanted,
              request,
              context.cache(),
              progress,
              question.live(),
              askedAt);
      return question.objects()
          ? new Preview(subject, List.of(), null, controller.objects(proposal))
          : withinLimit(subject, controller.preview(proposal));
    } catch (RuntimeException e) {
      return new Preview(subject, List.of(), ErrorMessages.describe(e));
    }
  }

  /**
   * An answer is one record. The diffs are the first to go, and the list of changes is never cut
   * short in silence.
   */
  private static Preview withinLimit(String subject, List<Preview.Change> changes) {
    if (Json.bytes(changes).length <= LARGEST_ANSWER) {
      return new Preview(subject, changes, null);
    }
    String limit = "larger than the limit of " + InputLimits.size(LARGEST_ANSWER);
    List<Preview.Change> bare =
        changes.stream()
            .map(change -> new Preview.Change(change.ref(), change.impact(), change.detail(), null))
            .toList();
    return Json.bytes(bare).length <= LARGEST_ANSWER
        ? new Preview(subject, bare, "the diffs are left out, being " + limit)
        : new Preview(subject, List.of(), "the list of " + changes.size() + " changes is " + limit);
  }
}
