package dev.slipway.pools.probe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.pools.SpecFragments;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealthCheckRulesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          http: {} | 80
          tcp: {} | 80
          https: {} | 443
          http2: {} | 443
          ssl: {portSpecification: USE_FIXED_PORT} | 443
          grpc: {port: 7, portName: admin} | 7
          grpc: {portName: admin} | 9000
          tcp: {portName: admin, portSpecification: USE_NAMED_PORT} | 9000
          https: {portSpecification: USE_SERVING_PORT} | 8080
          """)
  void findsThePort(String check, int port) {
    assertThat(SpecFragments.healthCheck(check).port(Map.of("http", 8080, "admin", 9000)))
        .contains(port);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          checkIntervalSec: 5 | healthCheck: needs exactly one
          tcp: {}, ssl: {} | healthCheck: needs exactly one
          tcp: {}, timeoutSec: 6 | healthCheck.timeoutSec:
          tcp: {}, healthyThreshold: 0 | healthCheck.healthyThreshold:
          grpc: {} | healthCheck.grpc.port: is required
          tcp: {port: 65536} | healthCheck.tcp.port:
          tcp: {portName: admin} | healthCheck.tcp.portName: is not in namedPorts
          tcp: {portSpecification: USE_NAMED_PORT} | healthCheck.tcp.portSpecification:
          tcp: {portSpecification: USE_SERVING_PORT} | healthCheck.tcp.portSpecification:
          tcp: {request: "é"} | healthCheck.tcp.request:
          http: {host: "a\\r\\nb: c"} | healthCheck.http.host:
          http: {requestPath: "/ HTTP/1.0\\r\\n"} | healthCheck.http.requestPath:
          """)
  void refusesWhatCannotBeProbed(String check, String fault) {
    assertThat(SpecFragments.faults("healthCheck: {" + check + "}"))
        .singleElement()
        .asString()
        .startsWith(fault);
  }
}
