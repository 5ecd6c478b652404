package dev.slipway.chaos.evidence;

import dev.slipway.chaos.site.ChaosSite;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.chaos.site.TopicRecord;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.servers.PrivateFiles;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Everything that the checks read.
 *
 * @param resources what the gateway serves at the end
 * @param leaks each secret that was found, and where
 */
public record TrialEvidence(
    UserJournal journal,
    List<TopicRecord> records,
    List<ApiCall> managementCalls,
    List<ApiCall> workloadCalls,
    List<SimulatorEvent> rack,
    List<Resource> resources,
    List<String> leaks) {

  /** The logs are read last, so that they hold every write that a Kafka record mentions. */
  public static TrialEvidence gather(ChaosSite site, UserJournal journal, TopicRecorder recorder) {
    recorder.catchUp();
    List<Resource> resources = Eventually.get("the resources", site.gateways()::listAll);
    return new TrialEvidence(
        journal,
        recorder.records(),
        calls(List.of(site.managementAuditLog())),
        calls(site.workloadAuditLogs()),
        SimulatorEvent.recordOf(site),
        resources,
        new LeakSearch(site, journal).in(recorder.records(), resources));
  }

  /** A topic's records ordered by CloudEvent sequence, not by offset. */
  public List<TopicRecord> inOrder(String topic) {
    return records.stream()
        .filter(record -> record.topic().equals(topic))
        .sorted(Comparator.comparingLong(TopicRecord::sequence))
        .toList();
  }

  public List<Desired> desiredStates() {
    return data(TopicRecorder.NAMES.desiredState(), Desired.class);
  }

  public List<StatusUpdate> statuses() {
    return data(TopicRecorder.NAMES.status(), StatusUpdate.class);
  }

  /** No result of a trial is large enough to come in parts. */
  public List<ApplyResult> results() {
    return data(TopicRecorder.NAMES.applyResults(), ApplyResult.class).stream().distinct().toList();
  }

  public Stream<ApiCall> deletesBySlipway() {
    return Stream.concat(managementCalls.stream(), workloadCalls.stream())
        .filter(call -> call.bySlipway() && call.isDelete() && call.mayHaveLanded());
  }

  private <T> List<T> data(String topic, Class<T> type) {
    return inOrder(topic).stream()
        .flatMap(record -> record.event().stream())
        .map(event -> Json.read(event.data(), type))
        .toList();
  }

  private static List<ApiCall> calls(List<Path> logs) {
    return ApiCall.parse(logs.stream().flatMap(log -> PrivateFiles.read(log).orElse("").lines()));
  }
}
