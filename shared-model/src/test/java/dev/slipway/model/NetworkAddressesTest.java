package dev.slipway.model;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These addresses are only text here. */
class NetworkAddressesTest {
  @ParameterizedTest
  @CsvSource({
    "http://169.254.0.1/a,true",
    "https://169.254.7.7:8443,true",
    "http://169.254.0.1./a,true",
    "http://2851995649/,true",
    "http://0xa9fe0001/,true",
    "http://0251.0376.0.1/,true",
    "http://169.16646145/,true",
    "http://[::ffff:169.254.0.1]/,true",
    "http://[fe80::1%25eth0]:80/,true",
    "oci://[FE80::1]/charts,true",
    "git@169.254.0.1:shop.git,true",
    "ssh://git@169.254.0.1:22/shop.git,true",
    "http://169.255.0.1/,false",
    "http://[fd00::1]/,false",
    "https://example.com/169.254.0.1,false",
    "https://169.254.0.1.example.com/,false",
    "file:///srv,false"
  })
  void knowsALinkLocalAddressInEachSpelling(String url, boolean linkLocal) {
    assertThat(NetworkAddresses.isLinkLocal(NetworkAddresses.hostOf(url))).isEqualTo(linkLocal);
  }

  @ParameterizedTest
  @CsvSource({
    "http://git.example.com/a,true",
    "HTTP://192.0.2.1:3000/a,true",
    "http://127.0.0.1.example.com/,true",
    "http://localhost@example.com/,true",
    "http://127.8.0.1:3000/a,false",
    "http://[::1]/a,false",
    "http://localhost:80/a,false",
    "https://git.example.com/a,false"
  })
  void onlyTlsOrLoopbackKeepsAPassword(String url, boolean clearText) {
    assertThat(NetworkAddresses.isClearText(url)).isEqualTo(clearText);
  }
}
