// Tables from the library's data sets, one for each kind of y, and one with dates.
import breastCancer from "../../../splinelib/datasets/tables/breast_cancer.csv" with {
  type: "text",
};
import growth from "../../../splinelib/datasets/tables/growth.csv" with { type: "text" };
import motorcycle from "../../../splinelib/datasets/tables/motorcycle.csv" with { type: "text" };
import pima from "../../../splinelib/datasets/tables/pima.csv" with { type: "text" };
import unemployment from "../../../splinelib/datasets/tables/unemployment.csv" with {
  type: "text",
};

export const EXAMPLES = [
  {
    title: "A motorcycle crash",
    text: motorcycle,
    x: "time_ms",
    y: "accel_g",
    kind: "measurement",
  },
  { title: "Boys' weights", text: growth, x: "age_years", y: "weight_kg", kind: "amount" },
  {
    title: "Lymph nodes with cancer",
    text: breastCancer,
    x: "size_mm",
    y: "positive_nodes",
    kind: "count",
  },
  { title: "Diabetes and age", text: pima, x: "age_years", y: "diabetic", kind: "yes or no" },
  {
    title: "Unemployment by month",
    text: unemployment,
    x: "month",
    y: "unemployed_thousands",
    kind: "measurement",
  },
];
