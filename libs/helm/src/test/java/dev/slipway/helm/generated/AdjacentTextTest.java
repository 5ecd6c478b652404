package dev.slipway.helm.generated;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdjacentTextTest {

  @ParameterizedTest
  @CsvSource({
    "abcdefgh, ijklmnop, qrstuvwx, *",
    "prodabcd, prodefgh, prodijkl, prod*",
    "abcdV2, efghV2, ijklV2, *V2",
    "v1798900001, v1798900002, v1798900003, v*",
    "2027-01-02T14, 2028-02-06T21, 2028-02-06T21, *",
    "abcMIDdef, ghiMIDjkl, mnoMIDpqr, *{3=MID}",
    "ab-4cd, ef-4gh, ij-4kl, *",
    "June, July, July, *",
    "YWJjZA==, ZWZnaA==, aWprbA==, *",
    "MIIEowIB, MIIEpAIC, MIIEogID, *"
  })
  void isWhatEveryDrawHasAndALaterOneWillHaveToo(
      String one, String two, String three, String form) {
    assertThat(AdjacentText.of(one, List.of(two, three)).masked("*")).isEqualTo(form);
  }

  @ParameterizedTest
  @CsvSource({"livMIDive, true", "livOLDive, false"})
  void theLettersBetweenTwoGeneratedPartsCountToo(String live, boolean fits) {
    AdjacentText affix = AdjacentText.of("abcMIDdef", List.of("ghiMIDjkl", "mnoMIDpqr"));

    assertThat(affix.fits(live, "abcMIDdef")).isEqualTo(fits);
  }

  @ParameterizedTest
  @CsvSource({
    "prod, prodLIVELIVE, true",
    "test, prodLIVELIVE, false",
    "pro, prodLIVELIVE, false",
    "prod, LIVELIVE, false",
    "'', prodLIVELIVE, false",
    "'', LIVELIVE, true",
    "'', my.own.password, true"
  })
  void fitsALiveValueThatHasTheseLettersAndNoOthers(String prefix, String live, boolean fits) {
    assertThat(new AdjacentText(prefix, "").fits(live, prefix + "abcdefgh")).isEqualTo(fits);
  }
}
