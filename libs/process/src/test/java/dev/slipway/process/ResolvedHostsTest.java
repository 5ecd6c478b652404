package dev.slipway.process;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The addresses are data. Nothing is looked up or dialled. */
class ResolvedHostsTest {
  @ParameterizedTest
  @CsvSource({"a9fe0001", "fe800000000000000000000000000001", "00000000000000000000ffffa9fe0001"})
  void refusesANameOfWhichAnyAddressIsLinkLocal(String bytes) {
    assertThatThrownBy(
            () -> ResolvedHosts.check("git.example.com", address("c0000201"), address(bytes)))
        .hasMessage("git.example.com leads to a link-local address, which Slipway does not call");
  }

  @ParameterizedTest
  @CsvSource({"7f000001", "0a000001", "20010db8000000000000000000000001"})
  void letsOtherAddressesPass(String bytes) {
    assertThatCode(() -> ResolvedHosts.check("git.example.com", address(bytes)))
        .doesNotThrowAnyException();
  }

  private static InetAddress address(String bytes) throws UnknownHostException {
    return InetAddress.getByAddress(HexFormat.of().parseHex(bytes));
  }
}
