package dev.slipway.common.kafka;

import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Push;
import dev.slipway.model.event.Topics;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.preview.Question;
import dev.slipway.process.Backoff;
import dev.slipway.process.Threads;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Questions and their answers, over a topic each. Every instance reads all of both, since the asker
 * does not know who owns a resource. Pushes travel with the questions. Nothing here is durable: a
 * lost answer is a timeout, and a lost push is made up for by the next poll.
 */
@Singleton
public class PreviewChannel {
  private static final Logger LOG = Logger.getLogger(PreviewChannel.class);
  private static final Duration POLL = Duration.ofSeconds(10);

  private final KafkaClients kafka;
  private final RecordSender sender;
  private final Topics topics;
  private final List<BiConsumer<String, Question>> answerers = new CopyOnWriteArrayList<>();
  private final List<Consumer<List<ResourceKey>>> pushListeners = new CopyOnWriteArrayList<>();
  private final Map<String, Consumer<Preview>> askers = new ConcurrentHashMap<>();
  private volatile @Nullable Thread thread;

  PreviewChannel(KafkaClients kafka, RecordSender sender) {
    this.kafka = kafka;
    this.sender = sender;
    this.topics = kafka.topics();
  }

  /** The listener gets each question with its id, on the reading thread. */
  public void onQuestion(BiConsumer<String, Question> listener) {
    answerers.add(listener);
  }

  /** The listener gets the followers of each push, on the reading thread. */
  public void onPush(Consumer<List<ResourceKey>> listener) {
    pushListeners.add(listener);
  }

  /** Completes when Kafka has the push. */
  public CompletableFuture<Void> announce(String source, Push push) {
    CloudEvent event = CloudEvent.of(source, EventTypes.PUSH, null, 0, push);
    return sender.send(topics.questions(), event.id(), 0, Json.bytes(event));
  }

  /** Sends a question and hands on its answers, until what this returns is run. */
  public Runnable ask(String source, Question question, Consumer<Preview> answers) {
    CloudEvent event = CloudEvent.of(source, EventTypes.QUESTION, null, 0, question);
    askers.put(event.id(), answers);
    var unused = sender.send(topics.questions(), event.id(), 0, Json.bytes(event));
    return () -> askers.remove(event.id());
  }

  public void answer(String source, String questionId, Preview preview) {
    CloudEvent event =
        CloudEvent.of(source, EventTypes.ANSWER, preview.subject(), 0, preview)
            .withCorrelationid(questionId);
    var unused = sender.send(topics.answers(), questionId, 0, Json.bytes(event));
  }

  /** Call once the topics exist; further calls do nothing. */
  public synchronized void start() {
    if (thread == null) {
      thread = Threads.start("conversation", this::run);
    }
  }

  public void stop() {
    Threads.stop(thread);
  }

  private void run() {
    try {
      Backoff.SERVERS.retry(
          this::listen,
          failure -> LOG.debugf("Questions wait: %s", ErrorMessages.describe(failure)));
    } catch (RuntimeException stopped) {
      LOG.debug("Questions are no longer read");
    }
  }

  // From the start, so that none falls into the moment of joining. The topics keep minutes, and
  // questions expire.
  private void listen() {
    KafkaConsumer<String, byte[]> consumer =
        kafka.consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) POLL.toMillis()));
    try {
      consumer.assign(
          List.of(
              new TopicPartition(topics.questions(), 0), new TopicPartition(topics.answers(), 0)));
      while (!Threads.stopping()) {
        consumer.poll(POLL).forEach(this::receive);
      }
    } finally {
      KafkaClients.close(consumer, Duration.ZERO);
    }
  }

  private void receive(ConsumerRecord<String, byte[]> record) {
    try {
      if (record.topic().equals(topics.answers())) {
        Consumer<Preview> asker = askers.get(record.key());
        if (asker != null) {
          asker.accept(
              Json.read(record.value(), CloudEvent.class).dataAs(EventTypes.ANSWER, Preview.class));
        }
      } else if (!answerers.isEmpty()) {
        CloudEvent event = Json.read(record.value(), CloudEvent.class);
        if (event.type().equals(EventTypes.PUSH)) {
          Push push = event.dataAs(EventTypes.PUSH, Push.class);
          pushListeners.forEach(listener -> listener.accept(push.followers()));
        } else {
          Question question = event.dataAs(EventTypes.QUESTION, Question.class);
          answerers.forEach(answerer -> answerer.accept(record.key(), question));
        }
      }
    } catch (RuntimeException e) {
      LOG.warnf(
          "Could not read %s: %s", DeadLetters.position(record), e.getClass().getSimpleName());
    }
  }
}
