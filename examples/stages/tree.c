// Precedence gives the tree its shape,
// and each conversion is a node.
double mean(int first, char second) {
    return (first + second) / 2.0;
}
