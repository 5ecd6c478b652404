package dev.slipway.common.kafka;

import dev.slipway.common.metrics.ServiceMetric;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Measures how long records lie on a topic before this process takes them. */
@Singleton
public class EventLag {

  private final MeterRegistry meters;
  private final Map<String, Timer> timers = new ConcurrentHashMap<>();
  private final long startedAt = System.currentTimeMillis();

  EventLag(MeterRegistry meters) {
    this.meters = meters;
  }

  /** What was written before this process started is being replayed, and does not count as lag. */
  public void taken(ConsumerRecord<?, ?> record) {
    if (record.timestamp() >= startedAt) {
      timers
          .computeIfAbsent(record.topic(), this::timerOf)
          .record(Duration.ofMillis(Math.max(0, System.currentTimeMillis() - record.timestamp())));
    }
  }

  private Timer timerOf(String topic) {
    return ServiceMetric.EVENT_LAG.timer(meters, topic);
  }
}
