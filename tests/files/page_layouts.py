"""Pages laid out as news sites, blogs and portals do it. All of their text is fiction.

In a layout, {h} is the headline, {p0} to {p4} are the article's paragraphs, {t0} to {t3} are the headlines of
other stories, {b0} to {b3} their blurbs, and {c0} and {c1} readers' comments.
"""
# ruff: noqa: E501

ENGLISH = {
    "h": "Harbour master denies that Port Alden has reopened",
    "p0": "Port Alden remains closed to shipping, its harbour master said on Tuesday, denying reports that the "
    "first ferries had sailed since last week’s storm.",
    "p1": "Divers found two sunken barges in the main channel, and a crane is expected on Friday.",
    "p2": "“Nobody is going anywhere,” she said.",
    "p3": "The closure has cost local exporters about £4m, according to the chamber of commerce, which asked "
    "the government for emergency loans.",
    "p4": "The transport ministry may publish its own assessment next month.",
    "t0": "Mayor resigns over stadium contract",
    "t1": "Teachers vote to strike in three counties",
    "t2": "Zoo welcomes twin pandas after a decade of trying",
    "t3": "Central bank raises interest rates again",
    "b0": "The mayor stepped down on Monday after auditors found that the contract had gone to his cousin.",
    "b1": "Schools will close for two days in March, after nine in ten union members backed the walkout.",
    "b2": "The cubs were born on Sunday night and are feeding well, their keepers told reporters.",
    "b3": "Borrowing costs reached their highest level in fifteen years, and lenders followed within hours.",
    "c0": "My brother works there and he says that the port opened yesterday, whatever they tell you. " * 4,
    "c1": "The council sold the dredger years ago and spent the money on a new town hall, as we all know. "
    * 4,
    "site": "The Alden Courier",
    "related": "Related stories",
    "more": "Read more:",
    "popular": "Most read",
    "comments": "Comments",
}
CHINESE = {
    "h": "港务局否认青川港已经重开",
    "p0": "青川港务局周二表示，港口仍然关闭，网上有关首批渡轮已经起航的消息不实。",
    "p1": "潜水员在主航道发现两艘沉没的驳船，起重船预计周五抵达。",
    "p2": "“现在谁也走不了。”她说。",
    "p3": "据当地商会统计，封港已给出口企业造成约四千万元损失，商会已向政府申请紧急贷款。",
    "p4": "交通部门可能于下月公布评估结果。",
    "t0": "市长因体育场合同问题辞职",
    "t1": "三县教师投票决定罢课",
    "t2": "动物园大熊猫产下双胞胎",
    "t3": "央行宣布再次上调利率",
    "b0": "审计发现工程被交给其亲属承包后，市长已于周一正式辞去职务。",
    "b1": "九成工会成员表示支持，当地学校将在三月停课两天。",
    "b2": "饲养员告诉记者，两只幼崽于周日夜间出生，目前进食正常。",
    "b3": "借贷成本升至十五年来最高水平，各家银行随即跟进调整。",
    "c0": "我哥就在那儿上班，他说港口昨天就开了，别听他们的。" * 4,
    "c1": "挖泥船几年前就卖掉了，钱都拿去盖了新大楼，大家都知道。" * 4,
    "site": "青川日报",
    "related": "相关新闻",
    "more": "延伸阅读：",
    "popular": "点击排行",
    "comments": "网友评论",
}

HEAD = "<title>{h} - {site}</title><script>var story = '{t0}';</script><style>p {{ margin: 0 }}</style>"
MENU = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "World", "Business", "Sport"))
FIRST, REST = "<p>{p0}</p><p>{p1}</p>", "<p>{p2}</p><p>{p3}</p><p>{p4}</p>"
BODY = FIRST + REST


def each(item):
    return "".join(item.replace("N", str(number)) for number in range(4))


LINKS = "<ul>" + each('<li><a href="/N">{tN}</a></li>') + "</ul>"
CARDS = each('<div><a href="/N"><img src="N.jpg"></a><h3><a href="/N">{tN}</a></h3><p>{bN}</p></div>')

LAYOUTS = {
    "semantic": f"<header><h1><a href='/'>{{site}}</a></h1><nav><ul>{MENU}</ul></nav></header><main><article>"
    f"<header><h1>{{h}}</h1></header>{BODY}</article><aside>{CARDS}</aside></main><footer>{LINKS}</footer>",
    "site name as the only heading": f"<h1>{{site}}</h1><div><div class='t'>{{h}}</div><div>{BODY}</div></div>",
    "live report": "<main><h1>{h}</h1><div>"
    + "".join(f"<div><div><a href='?post={n}'>9:0{n}</a></div><p>{{p{n}}}</p></div>" for n in range(5))
    + "</div></main>",
    "bare": "<h1>{h}</h1>" + BODY,
    "no heading": f"<div><div class='tit'>{{h}}</div><div>{BODY}</div></div><div>{LINKS}</div>",
    "site name as h1": f"<div id='top'><h1>{{site}}</h1><ul>{MENU}</ul></div><div class='post'>"
    f"<h2><a href='/self'>{{h}}</a></h2><div class='entry'>{BODY}</div></div><div id='right'>{CARDS}</div>",
    "read more between paragraphs": f"<article><h1>{{h}}</h1>{FIRST}<p><strong>{{more}} <a href='/0'>{{t0}}</a>"
    f"</strong></p>{REST}<p><a href='/1'>{{t1}}</a></p></article>",
    "box inside the article": f"<article><h1>{{h}}</h1><div class='article-body'>{FIRST}<div class='x7f'>"
    f"<h4>{{related}}</h4>{CARDS}</div>{REST}</div></article>",
    "list inside the article": f"<article><h1>{{h}}</h1>{FIRST}<h3>{{related}}</h3>{LINKS}{REST}</article>",
    "hashed classes": f"<div class='css-1a'><div class='css-2b'><h1>{{h}}</h1></div><div class='css-3c'>{FIRST}"
    f"</div><div class='css-4d'>{CARDS}</div><div class='css-3c'>{REST}</div></div>",
    "teasers come first": "<div>"
    + each("<article><h2><a href='/N'>{tN}</a></h2><p>{bN}</p></article>")
    + f"</div><article><h1>{{h}}</h1>{BODY}</article>",
    "linked cards": f"<main><h1>{{h}}</h1>{BODY}<div>"
    + each("<a href='/N'><div><span>{tN}</span><p>{bN}</p></div></a>")
    + "</div></main>",
    "endless scroll": f"<main><article><h1>{{h}}</h1>{BODY}</article><article><h1>{{t0}}</h1>"
    + each("<p>{bN} {bN}</p>")
    + "</article></main>",
    "long thread": f"<div id='content'><div class='post has-comments tag-related'><h1>{{h}}</h1>{BODY}</div>"
    "<div id='comments'><ol>" + "<li class='comment'><p>{c0}</p><p>{c1}</p></li>" * 5 + "</ol></div></div>",
    "unnamed thread": f"<div><h1>{{h}}</h1><div>{BODY}</div><div><h3>{{comments}}</h3>"
    + "<div><b>anon</b><p>{c0}</p></div><div><b>guest</b><p>{c1}</p></div>" * 2
    + "</div></div>",
    "tables and line breaks": f"<table><tr><td><ul>{MENU}</ul></td><td><font size=5><b>{{h}}</b></font><br><br>"
    "{p0}<br><br>{p1}<br><br>{p2}<br><br>{p3}<br><br>{p4}</td><td><b>{popular}</b><br>"
    + each("<a href='/N'>{tN}</a><br>")
    + "</td></tr></table>",
    "one form": f"<form action='a.aspx'><div class='nav'><ul>{MENU}</ul></div><div class='main'><h1>{{h}}</h1>"
    f"<div class='TRS_Editor'>{BODY}</div><div>上一篇：<a href='/0'>{{t0}}</a></div></div></form>",
    "portal": f"<div class='top'><ul>{MENU}</ul></div><h1 class='main-title'>{{h}}</h1><div class='left'>"
    + "<div id='artibody'>"
    + BODY.replace("<p>", "<p>\u3000\u3000")
    + f"</div><div class='xgyd'>{CARDS}</div></div><div class='right'><div><span>{{popular}}</span></div><dl>"
    + each("<dt><a href='/N'>{tN}</a></dt><dd>{bN}</dd>")
    + "</dl></div>",
    "messenger post": "<div class='rich_media'><h1 class='rich_media_title'>{h}</h1>"
    "<div class='rich_media_content' id='js_content' style='visibility: hidden;'>"
    + BODY.replace("<p>", "<section><span>").replace("</p>", "</span></section>")
    + "<section><strong>往期回顾</strong></section>"
    + each("<p><a href='/N'>{tN}</a></p>")
    + "</div></div>",
    "paragraphs as divs": "<div><h1>{h}</h1><div class='story'>"
    + BODY.replace("<p>", "<div class='zn-body__paragraph'>").replace("</p>", "</div>")
    + f"</div><div>{CARDS}</div></div>",
    "ticker, dialog and caption": "<div class='breaking-ticker'><p>{b0}</p></div><div role='dialog'><p>{c1}</p>"
    f"</div><article><h1>{{h}}</h1><figure><img src='a.jpg'><figcaption>{{b1}}</figcaption></figure>{FIRST}"
    f"<div style='display:none'><p>{{b2}}</p></div>{REST}</article>",
    "standfirst in the header": "<article><header><h1>{h}</h1><p class='standfirst'>{p0}</p></header>"
    f"<div class='article-body'><p>{{p1}}</p>{REST}</div></article><section>{CARDS}</section>",
    "split by adverts": f"<main><h1>{{h}}</h1><div class='article-body'>{FIRST}</div><div class='ad-slot'>Advert"
    f"</div><div class='article-body'>{REST}</div></main>",
    "wrapper with a misleading name": f"<h1>{{h}}</h1><div class='layout-sidebar related-right'><div>{BODY}</div>"
    f"<div>{LINKS}</div></div>",
    "blurbs without headings": f"<div class='content'><h1>{{h}}</h1>{BODY}<ul>"
    + each("<li><a href='/N'>{tN}</a><p>{bN}</p></li>")
    + "</ul></div>",
    "blurbs with a link after them": f"<div class='content'><div><h1>{{h}}</h1>{BODY}</div><div>"
    + each("<div><h4>{tN}</h4><p>{bN}</p><a href='/N'>More</a></div>")
    + "</div></div>",
    "teasers without links": f"<div class='content'><h1>{{h}}</h1>{BODY}<div><h2>{{related}}</h2>"
    + each("<div><h3>{tN}</h3><p>{bN}</p></div>")
    + "</div></div>",
    "links in the prose": "<article><h1>{h}</h1><p><a href='/a'>{site}</a> {p0}</p><p><em>{p1}</em></p>"
    "<blockquote><p>{p2}</p></blockquote><h2><a href='#costs'>{site}</a></h2><ul><li>{p3}</li><li>{p4}</li></ul>"
    "</article>",
    "one block for each paragraph": "<div id='root'><header><nav><ul>"
    + MENU
    + "</ul></nav></header><main id='main-content'><article><div data-component='headline-block'><h1>{h}</h1></div><div data-component='byline-block'><time>2 days ago</time><button>Share</button></div>"
    + "".join(
        f"<div data-component='text-block' class='sc-18fde0d6-0 dlWCEZ'><p class='sc-eb7bd5f6-0'>{{p{n}}}</p></div>"
        + ("<div data-component='links-block'>" + LINKS + "</div>" if n == 1 else "")
        for n in range(5)
    )
    + "<div data-component='tags'><a href='/t'>Ports</a></div></article><div><h2>{related}</h2>"
    + each("<div data-testid='card'><a href='/N'><h2>{tN}</h2><p>{bN}</p></a></div>")
    + "</div></main></div>",
    "rich link": "<main><article><div data-gu-name='headline'><div><h1>{h}</h1></div></div><div data-gu-name='standfirst'><div><p>{p0}</p></div></div><aside data-gu-name='meta'><address>Ann Lee</address></aside><div data-gu-name='body'><div class='article-body-commercial-selector'><p>{p1}</p><figure><gu-island><div><a href='/0'><div>{t0}</div><div>Read more</div></a></div></gu-island></figure>"
    + REST
    + "</div></div></article></main>",
    "blog": "<div id='page' class='site'><header class='site-header'><p class='site-title'><a href='/'>{site}</a></p></header><div id='content' class='site-content'><div id='primary'><article class='post-12 post category-popular tag-trending'><header class='entry-header'><h1 class='entry-title'>{h}</h1><div class='entry-meta'>Posted on <a href='/d'>May 3</a> <span class='comments-link'><a href='#c'>3 Comments</a></span></div></header><div class='entry-content'>"
    + BODY
    + "<div class='sharedaddy'><h3>Share this:</h3></div><div id='jp-relatedposts'>"
    + CARDS
    + "</div></div></article><nav class='post-navigation'><a href='/1'>{t1}</a></nav><div id='comments'><ol class='comment-list'><li><article class='comment-body'><div class='comment-content'><p>{c0}</p></div></article></li></ol></div></div><div id='secondary'>"
    + LINKS
    + "</div></div></div>",
    "tabloid": "<div id='js-article-text' class='article-text wide'><h2>{h}</h2><p class='byline-section'>By <a href='/a'>Ann Lee</a></p><div itemprop='articleBody'>"
    + FIRST
    + "<div class='artSplitter'><p class='imageCaption'>{b3}</p></div><div class='related-carousel'><h2>RELATED ARTICLES</h2>"
    + LINKS
    + "</div>"
    + REST
    + "</div></div><div class='beta'><ul>"
    + each("<li><a href='/N'><span class='pufftext'><strong>{tN}</strong> {bN}</span></a></li>")
    + "</ul></div>",
    "companion columns": "<article id='story'><header><h1>{h}</h1></header><section name='articleBody'><div class='StoryBodyCompanionColumn'><div class='css-53u6y8'>"
    + FIRST
    + "</div><aside>"
    + LINKS
    + "</aside></div><section role='complementary'><h2>More on the storm</h2><ul>"
    + each("<li><strong>{tN}:</strong> {bN}</li>")
    + "</ul></section><div class='StoryBodyCompanionColumn'><div class='css-53u6y8'>"
    + REST
    + "</div></div></section></article>",
    "news agency": "<div class='header'><div class='head-line'><span class='title'>{h}</span></div></div><div class='main'><div class='main-left'><div id='detail'><span id='detailContent'>"
    + BODY
    + "</span></div></div><div class='main-right'><div class='col-tit'>深度观察</div><ul>"
    + each("<li><div class='tit'><a href='/N'>{tN}</a></div><div class='des'>{bN}</div></li>")
    + "</ul></div></div>",
    "portal with recommendations": "<div class='post_main'><h1 class='post_title'>{h}</h1><div class='post_content'><div class='post_body'>"
    + BODY
    + "</div></div><div class='post_recommends'><div>相关推荐</div>"
    + CARDS
    + "</div></div>",
    "unclosed tags": "<div><aside><ul>" + MENU + "</ul><div><h1>{h}</h1><p>{p0}<p>{p1}<p>{p2}<p>{p3}<p>{p4}",
    "opinion page": "<div class='comment-piece'><h1>{h}</h1></div><div class='article-comment body'>"
    + BODY
    + "</div>"
    + LINKS,
    "two blurbs": "<div class='wrap'><h1>{h}</h1>"
    + BODY
    + "<hr><h3>You might also like</h3><p><a href='/0'>{t0}</a> - {b0}</p><p><a href='/1'>{t1}</a> - {b1}</p></div>",
    "subheads": "<article><h1>{h}</h1>"
    + FIRST
    + "<section><h2>Elsewhere</h2><p>{p2}</p></section><h2>Latest</h2><p>{p3}</p><h2>Comments</h2><p>{p4}</p></article>",
    "cards without links": "<div class='container'><div class='row'><div class='col-md-8'><h1>{h}</h1>"
    + BODY
    + "</div><div class='col-md-4'>"
    + each(
        "<div class='card'><div class='card-body'><h5 class='card-title'>{tN}</h5><p class='card-text'>{bN}</p></div></div>"
    )
    + "</div></div></div>",
    "only structured data": '<div id=\'app\'></div><script type=\'application/ld+json\'>{{"@type":"NewsArticle","headline":"{h}","articleBody":"{p0} {p1} {p2} {p3} {p4}"}}</script>',
    "link between line breaks": "<h1>{h}</h1><div id='text'>{p0}<br><br>{p1}<br><br><b>ALSO READ: <a href='/0'>{t0}</a></b><br><br>{p2}<br><br>{p3}<br><br>{p4}</div>",
    "government notice": "<table><tr><td class='bt'>{h}</td></tr><tr><td><div id='zoom'>"
    + BODY
    + "</div></td></tr></table><table>"
    + each("<tr><td>·<a href='/N'>{tN}</a></td><td>2024-03-01</td></tr>")
    + "</table>",
    "headline twice": "<div class='sticky'><h2>{h}</h2></div><div><h3><a href='/self'>{h}</a></h3></div><article><h1>{h}</h1>"
    + BODY
    + "</article>",
}


def page(layout, words, head=""):
    return f"<!DOCTYPE html><html><head>{head}{HEAD.format(**words)}</head><body>{layout.format(**words)}</body></html>"
