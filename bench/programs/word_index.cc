// Ordinary C++ with the standard library's templates, as work for the compiler.
#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

class WordIndex {
 public:
  void add(int line_number, const std::string& line) {
    std::istringstream words(line);
    for (std::string word; words >> word;) lines_[word].insert(line_number);
  }

  std::vector<std::pair<std::string, size_t>> commonest(
      const std::function<bool(const std::string&)>& wanted) const {
    std::vector<std::pair<std::string, size_t>> counts;
    for (const auto& [word, lines] : lines_) {
      if (wanted(word)) counts.emplace_back(word, lines.size());
    }
    std::stable_sort(counts.begin(), counts.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    return counts;
  }

 private:
  std::unordered_map<std::string, std::set<int>> lines_;
};

int main() {
  const auto index = std::make_shared<WordIndex>();
  int line_number = 0;
  for (std::string line; std::getline(std::cin, line);) index->add(++line_number, line);

  std::map<size_t, std::vector<std::string>> by_count;
  for (const auto& [word, count] : index->commonest([](auto& text) { return text.size() > 3; })) {
    by_count[count].push_back(word);
  }
  for (auto& [count, words] : by_count) {
    std::sort(words.begin(), words.end());
    for (const auto& word : words) std::cout << count << ' ' << word << '\n';
  }
}
