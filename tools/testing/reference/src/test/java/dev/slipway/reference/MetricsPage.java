package dev.slipway.reference;

import static dev.slipway.reference.MarkdownWriter.code;
import static java.util.stream.Collectors.joining;

import dev.slipway.common.metrics.ServiceMetric;
import io.micrometer.prometheus.PrometheusConfig;
import io.micrometer.prometheus.PrometheusMeterRegistry;
import java.util.Comparator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Every {@link ServiceMetric}, as a real registry exposes it to Prometheus. */
final class MetricsPage {
  private static final Pattern HELP = Pattern.compile("# HELP (\\w+) (.*)");

  private MetricsPage() {}

  static void write(MarkdownWriter page) {
    page.heading(1, "Metrics");
    page.paragraph(
        "Each service serves its metrics at `/q/metrics`, beside those of the JVM, HTTP and the Kafka client. No label there holds a resource's name or namespace, so the number of series does not grow with the fleet. A histogram or a summary also has a gauge of its recent maximum, whose name ends in `_max`.");
    page.table(
        List.of("Metric", "Type", "Labels", "Means"),
        Stream.of(ServiceMetric.values())
            .map(MetricsPage::row)
            .sorted(Comparator.comparing(row -> row.get(0).replace("`", "")))
            .toList());
  }

  private static List<String> row(ServiceMetric metric) {
    String scraped = scrape(metric);
    MatchResult help =
        HELP.matcher(scraped)
            .results()
            .filter(line -> !line.group(1).endsWith("_max"))
            .findFirst()
            .orElseThrow();
    String type =
        Pattern.compile("# TYPE " + help.group(1) + " (\\w+)")
            .matcher(scraped)
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);
    return List.of(
        code(help.group(1)),
        type,
        metric.labels().stream().map(MarkdownWriter::code).collect(joining(", ")),
        help.group(2));
  }

  private static String scrape(ServiceMetric metric) {
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    String[] values = metric.labels().toArray(String[]::new);
    switch (metric.type()) {
      case COUNTER -> metric.counter(meters, values);
      case TIMER -> metric.timer(meters, values);
      case GAUGE, SECONDS_GAUGE -> metric.gauge(meters, () -> 0, values);
    }
    return meters.scrape();
  }
}
