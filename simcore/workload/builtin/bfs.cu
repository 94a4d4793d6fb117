// One level of a breadth-first search. Vertex v has degree[v] + 1 edges, stored by
// column. level is 0 for a vertex not reached yet, and 1 for the source.
extern "C" __global__ void bfs(int n, int depth, const int *degree, const int *edge, int *level, int *grew) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n || level[v] != depth) return;
  int last = degree[v];
#pragma unroll 1
  for (int j = 0; j <= last; j++) {
    int to = edge[j * n + v];
    if (level[to] == 0) {
      level[to] = depth + 1;
      *grew = 1;
    }
  }
}
