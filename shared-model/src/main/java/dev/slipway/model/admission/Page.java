package dev.slipway.model.admission;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list.
 *
 * @param next passed as {@code continue} to get the following page; left out on the last
 */
public record Page<T>(
    @JsonInclude(JsonInclude.Include.ALWAYS) List<T> items,
    @JsonProperty("continue") @Nullable String next) {}
