package dev.conclave.kit.votes;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The models that gave one answer in one vote.
 *
 * @param shares the part of each model's answers that are on this side, so that replicas count as one
 * @param right null where nothing says whether the answer was right
 */
public record VoteSide(Map<String, Double> shares, @Nullable Boolean right) {
    /** The side has the model of each agent on it, and the voters that of each agent on any side. */
    public static VoteSide of(List<String> side, List<String> voters, @Nullable Boolean right) {
        var shares = new TreeMap<String, Double>();
        side.forEach(model -> shares.merge(model, 1.0 / Collections.frequency(voters, model), Double::sum));
        return new VoteSide(shares, right);
    }

    /** A model that only agrees with itself shows nothing. */
    public static boolean teaches(List<VoteSide> vote) {
        return vote.stream().anyMatch(side -> side.right() != null)
                || vote.stream()
                                .flatMap(side -> side.shares().keySet().stream())
                                .distinct()
                                .count()
                        > 1;
    }
}
